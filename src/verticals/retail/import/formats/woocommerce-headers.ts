import { toColumnKey } from '../../../../spreadsheets/columns.ts';

/** WooCommerce's column names in German, French, Spanish, Italian and Dutch. `#` is an attribute's number. */
const TRANSLATIONS: Record<string, string[]> = {
  Type: ['Typ', 'Tipo'],
  SKU: ['Artikelnummer', 'UGS', 'COD'],
  'GTIN, UPC, EAN, or ISBN': ['oder', 'ou', 'o', 'of'].map((or) => `GTIN, UPC, EAN ${or} ISBN`),
  Name: ['Nom', 'Nombre', 'Nome', 'Naam'],
  Published: ['Veröffentlicht', 'Publié', 'Publicado', 'Pubblicato', 'Gepubliceerd'],
  'Visibility in catalog': [
    ...['Sichtbarkeit im Katalog', 'Visibilité dans le catalogue', 'Visibilidad en el catálogo'],
    ...['Visibilità nel catalogo', 'Zichtbaarheid in catalogus'],
  ],
  'Short description': [
    ...['Kurzbeschreibung', 'Description courte', 'Descripción corta', 'Breve descrizione'],
    ...['Korte beschrijving', 'Korte omschrijving'],
  ],
  Description: ['Beschreibung', 'Descripción', 'Descrizione', 'Beschrijving'],
  'Date sale price starts': [
    ...['Datum, an dem Angebotspreis beginnt', 'Date de début de promo', 'Día en que empieza el precio rebajado'],
    ...['Data di partenza del prezzo in saldo', 'Startdatum actieprijs'],
  ],
  'Date sale price ends': [
    ...['Datum, an dem Angebotspreis endet', 'Date de fin de promo', 'Día en que termina el precio rebajado'],
    ...["Data in cui termina l'offerta", 'Termine data del prezzo di vendita', 'Einddatum actieprijs'],
  ],
  'Tax status': ['Steuerstatus', 'État de la TVA', 'Estado del impuesto', 'Stato delle imposte', 'Btw status'],
  'Tax class': ['Steuerklasse', 'Classe de TVA', 'Clase de impuesto', 'Aliquota di imposta', 'Belastingklasse'],
  'In stock?': ['Vorrätig?', 'En stock ?', '¿Existencias?', '¿En inventario?', 'Op voorraad?'],
  Stock: ['Lager', 'Bestand', 'Inventario', 'Magazzino', 'Voorraad'],
  'Backorders allowed?': [
    ...['Lieferrückstande erlaubt?', 'Lieferrückstände erlaubt?', 'Rückstände erlaubt?'],
    ...['Autoriser les commandes de produits en rupture ?', '¿Permitir reservas de productos agotados?'],
    ...['Abilita gli ordini arretrati?', 'Nabestellingen toestaan?'],
  ],
  'Sold individually?': [
    ...['Nur einzeln verkaufen?', 'Vendre individuellement ?', '¿Vendido individualmente?'],
    ...['Venduto singolarmente?', 'Wordt individueel verkocht?'],
  ],
  'Sale price': ['Angebotspreis', 'Tarif promo', 'Precio rebajado', 'Prezzo in offerta', 'Actieprijs'],
  'Regular price': ['Regulärer Preis', 'Tarif régulier', 'Precio normal', 'Prezzo di listino', 'Reguliere prijs'],
  Categories: ['Kategorien', 'Catégories', 'Categorías', 'Categorie', 'Categorieën'],
  Images: ['Bilder', 'Imágenes', 'Immagine', 'Afbeeldingen'],
  Parent: ['Übergeordnetes Produkt', 'Superior', 'Genitore', 'Hoofd'],
  Brands: ['Marken', 'Marques', 'Marcas', 'Marchi', 'Merken'],
  'Attribute # name': [
    ...['Attribut # Name', 'Nom de l’attribut #', 'Nombre del atributo #'],
    ...["Nome dell'attributo #", 'Attributo # nome', 'Naam eigenschap #'],
  ],
  'Attribute # value(s)': [
    ...['Attribut # Wert(e)', 'Valeur(s) de l’attribut #', 'Valor(es) del atributo #'],
    ...["Valore dell'attributo #", 'Attributo # valuta(e)', 'Waarde eigenschap #'],
  ],
};

const ENGLISH_NAMES = new Map(
  Object.entries(TRANSLATIONS).flatMap(([english, names]) => names.map((name) => [toColumnKey(name), english])),
);

/** Returns `name` unchanged if it is not a known translation. */
export function translateWooCommerceColumn(name: string): string {
  const [number] = /\d+/.exec(name) ?? [];
  const english = ENGLISH_NAMES.get(toColumnKey(name.replace(/\d+/, '')));
  return english && english.includes('#') === (number !== undefined) ? english.replace('#', `${number}`) : name;
}
