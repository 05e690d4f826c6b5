# Invented hotels. Rates are minor units for one room for one night, before tax.
properties:
  - id: sfo-soma
    name: BlueSky Inn SoMa
    stars: 3
    description: Two blocks from the convention center.
    amenities: [wifi, gym]
    address: "Howard Street, SoMa"
    city: San Francisco
    state: California
    country: US
    latitude: 37.7825
    longitude: -122.404
    time_zone: America/Los_Angeles
    taxes: [{ name: Occupancy tax, percent: "14" }, { name: Tourism assessment, percent: "2.25" }]
    plans: &plans
      - id: flexible
        name: Flexible
        refundable: true
        free_cancellation: { days_before: 1, until: "18:00", late_fee_nights: 1 }
        includes: [Breakfast]
      - { id: saver, name: Saver, refundable: false, percent_off: "12" }
    rooms:
      - id: queen
        name: Queen room
        sleeps: 2
        stock: 60
        rate: 18900
        overrides: [{ weekdays: [fri, sat], rate: 15900 }]
      - { id: double, name: Two queens, sleeps: 4, stock: 20, rate: 22900 }

  - id: sfo-embarcadero
    name: BlueSky Grand Embarcadero
    stars: 5
    description: Bay views across from the Ferry Building.
    amenities: [wifi, gym, spa]
    address: "Steuart Street, Embarcadero"
    city: San Francisco
    state: California
    country: US
    latitude: 37.7932
    longitude: -122.3934
    time_zone: America/Los_Angeles
    taxes: [{ name: Occupancy tax, percent: "14" }, { name: Tourism assessment, percent: "2.25" }]
    plans: *plans
    rooms:
      - { id: king, name: King room, sleeps: 2, stock: 40, rate: 38900 }
      - { id: suite, name: Bay suite, sleeps: 4, stock: 6, rate: 69000 }

  - id: sea-lake-union
    name: BlueSky Inn Lake Union
    stars: 3
    description: On the streetcar line among the offices.
    amenities: [wifi, gym]
    address: "Westlake Avenue, South Lake Union"
    city: Seattle
    state: Washington
    country: US
    latitude: 47.6232
    longitude: -122.3384
    time_zone: America/Los_Angeles
    taxes: [{ name: Lodging tax, percent: "15.7" }]
    plans: *plans
    rooms:
      - { id: queen, name: Queen room, sleeps: 2, stock: 55, rate: 16900 }
      - { id: double, name: Two queens, sleeps: 4, stock: 18, rate: 19900 }

  - id: sea-downtown
    name: BlueSky Grand Seattle
    stars: 4
    description: Up the hill from the market and the ferries.
    amenities: [wifi, pool, gym]
    address: "Fourth Avenue, Downtown"
    city: Seattle
    state: Washington
    country: US
    latitude: 47.6086
    longitude: -122.335
    time_zone: America/Los_Angeles
    taxes: [{ name: Lodging tax, percent: "15.7" }]
    plans: *plans
    rooms:
      - { id: king, name: King room, sleeps: 2, stock: 45, rate: 27900 }
      - { id: suite, name: Corner suite, sleeps: 4, stock: 8, rate: 46000 }

  - id: nyc-midtown
    name: BlueSky Inn Midtown
    stars: 3
    description: Compact rooms near Penn Station.
    amenities: [wifi]
    address: "West 36th Street, Midtown, Manhattan"
    city: New York
    state: New York
    country: US
    latitude: 40.752
    longitude: -73.988
    time_zone: America/New_York
    taxes: [{ name: Sales tax, percent: "8.875" }, { name: Occupancy tax, percent: "5.875" }]
    plans: *plans
    rooms:
      - { id: queen, name: Queen room, sleeps: 2, stock: 80, rate: 23900 }
      - { id: double, name: Two doubles, sleeps: 4, stock: 24, rate: 29900 }

  - id: nyc-downtown
    name: BlueSky Grand Wall Street
    stars: 5
    description: Harbor views in the Financial District.
    amenities: [wifi, gym, spa]
    address: "Water Street, Financial District, Manhattan"
    city: New York
    state: New York
    country: US
    latitude: 40.7048
    longitude: -74.0075
    time_zone: America/New_York
    taxes: [{ name: Sales tax, percent: "8.875" }, { name: Occupancy tax, percent: "5.875" }]
    plans: *plans
    rooms:
      - id: king
        name: King room
        sleeps: 2
        stock: 50
        rate: 44900
        overrides: [{ weekdays: [fri, sat], rate: 36900 }]
      - { id: suite, name: Harbor suite, sleeps: 4, stock: 6, rate: 85000 }
